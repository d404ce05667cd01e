#![no_main]

libfuzzer_sys::fuzz_target!(init: intent_fuzz::prepare_to_read_tables(), |input: &[u8]| {
    intent_properties::table::check(input);
});
