ks_test(ptx USES ks_worker)
