ks_test(eval USES ks_eval)
