weft_add_tests(weft::core)
