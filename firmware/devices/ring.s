// Each device puts its x into the next device's `from_left`, and signals. Once signalled itself,
// it adds what it was sent to the x that it gets from the next device.
//   EARLY     signal before the put has landed: a race
//   BAD_RANK  forget to wrap round
        .tile   mine, ub, f32, 1 x 256
        .tile   left, ub, f32, 1 x 256
        .tile   right, ub, f32, 1 x 256
next    .req    x4

        .kernel ring, aiv, x:ptr, from_left:ptr, sum:ptr, signal:ptr
        core_info next, device
        core_info x5, devices
        add     next, next, #1
        .ifndef BAD_RANK
        cmp     next, x5
        csel    next, next, xzr, lo
        .endif
        tload   mine, x0, 256
        tget    right, next, x0, 256            // @get
        set_flag mte2, mte3, 0
        wait_flag mte2, mte3, 0
        tput    mine, next, x1, 256             // @put
        .ifndef EARLY
        set_flag mte3, s, 0
        wait_flag mte3, s, 0
        .endif
        tnotify next, x3
        twait   x3, 1
        tload   left, x1, 256                   // @load
        set_flag mte2, v, 0
        wait_flag mte2, v, 0
        tadd    left, left, right
        set_flag v, mte3, 0
        wait_flag v, mte3, 0
        tstore  left, x2, 256
        ret
