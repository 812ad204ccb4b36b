// All four collectives on x, which has n elements for each device.
//   MISMATCH  device 1 gathers a different count
//   ABSENT    device 1 takes no part
        .kernel collectives, aiv, x:ptr, copy:ptr, gathered:ptr, part:ptr, largest:ptr, n:u64
        core_info x6, devices
        mul     x7, x5, x6
        sub     x8, x6, #1
        core_info x9, device
        cmp     x9, #1
        .ifdef  ABSENT
        b.eq    1f
        .endif
        .ifdef  MISMATCH
        cinc    x5, x5, eq
        .endif
        collective.broadcast.f32 x1, x0, x7, root=x8    // @first
        collective.all_gather.f32 x2, x0, x5    // @gather
        collective.reduce_scatter.f32 x3, x0, x5
        collective.all_reduce.f32 x4, x0, x7, max
        collective.wait
1:      ret
