ks_test(device USES ks_op_suite)
