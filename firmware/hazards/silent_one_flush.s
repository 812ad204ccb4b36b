// Many scalar stores, then one flush of the whole cache before a transfer reads them.
        .include    "sync.inc"
        .tile       t, ub, u32, 1x256

        .kernel     count_up, aiv, g:ptr, out:ptr
        mov         x2, 0
1:      str         w2, [x0, x2, lsl 2]
        add         x2, x2, 1
        cmp         x2, 256
        b.lo        1b
        dcci.all
        dsb
        tload       t, x0, 256
        sync        mte2, mte3
        tstore      t, x1, 256
        ret
