ks_test(render USES ks_device)
