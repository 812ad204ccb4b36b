// A row is padded in a workspace, and only its data is read back. `used` counts the blocks that
// are: with 16 the padding goes on to the result, and with 0 the workspace is a result itself.
        .include "sync.inc"
        .tile   padded, ub, f32, 1x128
        .tile   data, ub, f32, 1x128

        .kernel padding_in_workspace, aiv, work:ptr, y:ptr, used:u64
        vector_dup.f32 padded, 1.0
        sync    v, mte3
        copy_ubuf_to_gm x0, padded, 1, 16       // @pad
        cbz     x2, 1f
        sync    mte3, mte2
        copy_gm_to_ubuf data, x0, 1, x2
        sync    mte2, mte3
        copy_ubuf_to_gm x1, data, 1, x2         // @result
1:      ret
