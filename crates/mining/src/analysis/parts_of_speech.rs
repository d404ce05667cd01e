//! Which words are nouns, verbs and adjectives.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::Role;

/// Words that say nothing of what is asked, whatever their tag. A lone auxiliary or courtesy would
/// otherwise be a sentence's whole verb vector.
const FUNCTION_WORDS: &str = "a an the this that these those some any each every all both no not \
    other another such i me my mine we us our you your he him his she her it its they them their \
    there here i'm i've i'd i'll it's that's there's am is are was were be been being do does did \
    have has had having can could may might must shall should will would can't cannot don't \
    doesn't didn't isn't aren't won't about after against as at before between by during for from \
    in into of off on onto out over per since than through to under until up with within without \
    and or but if so because while then also just very too really still only ever now please hi \
    hello thanks thank want wanna need like know tell ask wonder wondering get got \
    是 有 能 会 要 该 应 可 得 想 问 请 能够 可以 应该 应当 需要 可能 才能 不能 还是 还有 进行 \
    知道 了解 咨询 请问 求问 你好 您好 谢谢 一下 我要 我能 吗 嗎 么 麼 嘛 呢 啊 呀 吧";

/// An English word after one of these is taken for a verb.
const BEFORE_VERBS: &str = "to i we you they he she it be been can could may might must should \
    will would don't doesn't didn't can't";

const ADJECTIVE_ENDINGS: [&str; 7] = ["able", "ible", "ous", "ful", "less", "ical", "est"];

pub(super) fn is_function_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| FUNCTION_WORDS.split(' ').collect());
    WORDS.contains(word)
}

pub(super) fn role(word: &str, tagged: Option<Role>, previous: Option<&str>) -> Role {
    if is_function_word(word) || !word.starts_with(char::is_alphabetic) {
        return Role::Other;
    }
    tagged.unwrap_or_else(|| guess_english(word, previous))
}

/// Universal Dependencies' tags, the Penn Treebank's and jieba's.
pub(super) fn role_of_tag(tag: &str) -> Role {
    match tag.as_bytes() {
        // jieba gives `x` to words that it cannot place, which are mostly the domain's own.
        b"NOUN" | b"PROPN" | [b'N', b'N', ..] | [b'n' | b'l' | b'j' | b's' | b'x', ..] => {
            Role::Noun
        }
        b"VERB" | [b'V', b'B', ..] | [b'v', ..] => Role::Verb,
        b"ADJ" | [b'J', b'J', ..] | [b'a' | b'b' | b'z', ..] => Role::Adjective,
        _ => Role::Other,
    }
}

/// Rough, but the same for the same phrasing, which is what clustering needs.
fn guess_english(word: &str, previous: Option<&str>) -> Role {
    let ends_in = |ending: &str| word.len() > ending.len() + 2 && word.ends_with(ending);
    if BEFORE_VERBS.split(' ').any(|cue| Some(cue) == previous) || ends_in("ed") {
        Role::Verb
    } else if ADJECTIVE_ENDINGS.into_iter().any(ends_in) {
        Role::Adjective
    } else {
        Role::Noun
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_tag_sets_name_the_same_roles() {
        let roles = [Role::Noun, Role::Verb, Role::Adjective, Role::Other];
        for tags in
            [["PROPN", "VERB", "ADJ", "NUM"], ["NNS", "VBZ", "JJR", "DT"], ["nz", "vn", "a", "uj"]]
        {
            assert_eq!(tags.map(role_of_tag), roles);
        }
    }

    #[test]
    fn a_tag_beats_a_guess_and_a_function_word_beats_both() {
        assert_eq!(role("treat", None, Some("to")), Role::Verb);
        assert_eq!(role("curable", None, None), Role::Adjective);
        assert_eq!(role("bed", None, None), Role::Noun);
        assert_eq!(role("school", Some(Role::Noun), Some("to")), Role::Noun);
        assert_eq!(role("是", Some(Role::Verb), None), Role::Other);
    }
}
