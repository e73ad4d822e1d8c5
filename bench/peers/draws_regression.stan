data {
  matrix[1000, 25] features;
  array[1000] int<lower=0, upper=1> labels;
}
parameters {
  vector[25] weights;
}
model {
  weights ~ std_normal();
  labels ~ bernoulli_logit_glm(features, 0, weights);
}
