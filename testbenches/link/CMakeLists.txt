weft_add_tests(weft::link)
