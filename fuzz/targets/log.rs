#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| intent_properties::log::check(input));
