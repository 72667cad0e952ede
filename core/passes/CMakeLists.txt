ks_library(passes fast USES ks_schedule)
ks_embed(ks_passes simplifyRules simplify.rules)
ks_embed(ks_passes decomposeRules decompose.rules)
