use crate::{WORDS, embed, tiny_teacher};

#[test]
fn queries_get_special_tokens_and_no_padding() {
    let ids = tiny_teacher().tokenize(&["The TIME", "", "北"]).unwrap();
    assert_eq!(ids, [vec![2, 4, 5, 3], vec![2, 3], vec![2, 1, 3]]);
}

#[test]
fn a_long_query_is_cut_but_keeps_its_last_special_token() {
    let (teacher, query) = (tiny_teacher(), "play ".repeat(1000));
    let ids = teacher.tokenize(&[&query]).unwrap().remove(0);
    assert_eq!((ids.len(), ids[127]), (128, 3));
    assert_eq!(embed(&teacher, &[&query]).size(), [1, 32]);
}

#[test]
fn whole_words_leave_out_continuations_and_special_tokens() {
    let words = tiny_teacher().whole_words();
    assert_eq!(words[..WORDS.len()], WORDS);
    assert!(words[WORDS.len()..].iter().all(|letter| letter.len() == 1));
}
