ks_test(ptx USES ks_worker ks_op_suite)
