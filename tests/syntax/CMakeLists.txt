ks_test(syntax USES ks_syntax)
