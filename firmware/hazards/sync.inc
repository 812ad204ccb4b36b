// A set and its wait.
        .macro      sync from, to, id=0
        set_flag    \from, \to, \id
        wait_flag   \from, \to, \id
        .endm
