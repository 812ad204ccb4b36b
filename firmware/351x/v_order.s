// Dependent vector instructions with no barrier: a race on 220x, ordered by the hardware on 351x.
        .tile   data, ub, f32, 1 x 2048

        .kernel square_plus_one, aiv, x:ptr, y:ptr
        tload   data, x0, 2048
        set_flag mte2, v, 0
        wait_flag mte2, v, 0
        tmul    data, data, data                // @square
        tadds   data, data, 1.0                 // @add
        set_flag v, mte3, 0
        wait_flag v, mte3, 0
        tstore  data, x1, 2048
        ret
