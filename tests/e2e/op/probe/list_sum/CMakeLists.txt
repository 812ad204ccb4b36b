add_ops_compile_options(OP_NAME ListSum OPTIONS -DINTEGER_MARK=200)
