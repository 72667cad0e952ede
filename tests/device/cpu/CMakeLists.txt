ks_test(cpu USES ks_op_suite ks_worker)
