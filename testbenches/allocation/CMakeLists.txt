weft_add_tests(weft::allocation)
