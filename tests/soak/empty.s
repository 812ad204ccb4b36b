        .kernel empty, aiv
        ret
