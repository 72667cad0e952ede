ks_test(ir USES ks_ir)
