#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| intent_properties::text::check(input));
