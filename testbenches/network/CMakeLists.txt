weft_add_tests(weft::platform)
