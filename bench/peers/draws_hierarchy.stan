data {
  vector[50] effects;
  vector<lower=0>[50] errors;
}
parameters {
  real center;
  real<lower=0> spread;
  vector[50] offsets;
}
model {
  center ~ normal(0, 5);
  spread ~ cauchy(0, 5);
  offsets ~ std_normal();
  effects ~ normal(center + spread * offsets, errors);
}
