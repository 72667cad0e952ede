ks_test(rewrite USES ks_lab)
