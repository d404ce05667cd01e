<worksheet><dimension ref="A1:B4"/><sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c><c r="C1" s="1"><v>45000</v></c></row>
<row r="2"><c r="A2" t="inlineStr"><is><t>a_x000D_&amp;b</t></is></c><c r="B2"><v>1.5</v></c></row>
<row r="3"><c r="A3" t="str"><f t="shared" si="0" ref="A3:A4">LOWER(B1)</f><v>hi</v></c><c r="B3" t="b"><v>1</v></c></row>
<row><c t="str"><f t="shared" si="0"/><v>yo</v></c><c t="s"><v>1</v></c></row>
</sheetData></worksheet>

<sst count="2" uniqueCount="2"><si><t>text</t></si><si><r><t>la</t></r><r><t>bel</t></r></si></sst>

<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>

<workbook><sheets><sheet name="train" sheetId="1" state="visible" r:id="rId1"/></sheets></workbook>

<Relationships><Relationship Id="rId1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/sheet1.xml"/></Relationships>

<Relationships><Relationship Id="rId1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>
