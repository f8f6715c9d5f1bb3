weft_add_tests(weft::scenario)
