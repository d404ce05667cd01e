"""Requests made up from `/openapi.json`, both valid and not."""

import shutil

from binaries import run, serve

TOKEN = "sesame"

# The schema cannot say which models there are, or that a shape must match its data.
UNCHECKED = "positive_data_acceptance"

# Without these, nearly every request would stop at a model that is not there.
CONFIG = """
[parameters]
"path.model" = "demo"
"path.version" = 1
"""


def test_no_request_gets_a_5xx_or_a_reply_that_the_document_does_not_describe(repository, tmp_path):
    # A copy, since the admin's actions change it.
    models = shutil.copytree(repository, tmp_path / "models")
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    options = (
        f"--checks=all --exclude-checks={UNCHECKED} --phases=examples,coverage,fuzzing --seed=1 "
        "--max-examples=25 --max-redirects=0 --generation-database=none"
    )
    with serve(f"--models={models}", INTENTD_ADMIN_TOKEN=TOKEN) as address:
        url, header = f"http://{address}/openapi.json", f"Authorization: Bearer {TOKEN}"
        print(run("schemathesis", "run", url, "--header", header, *options.split(), cwd=tmp_path))
