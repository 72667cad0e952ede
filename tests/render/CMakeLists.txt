ks_test(render USES ks_op_suite)
