#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/learning/critics.hpp>

namespace lapsrl::detail {

void Lessons::add(const Eigen::MatrixXf& seen, const Eigen::MatrixXf& codes,
                  const Eigen::ArrayXf& new_values, const Eigen::ArrayXf& new_weights) {
  if (const Index rows = size + seen.rows(); rows > inputs.rows()) {
    inputs.conservativeResize(rows, seen.cols() + codes.cols());
    values.conservativeResize(rows);
    weights.conservativeResize(rows);
  }
  inputs.middleRows(size, seen.rows()) << seen, codes;
  values.segment(size, seen.rows()) = new_values;
  weights.segment(size, seen.rows()) = new_weights;
  size += seen.rows();
}

Critics::Critics(Index inputs, const Training& training)
    : trained_{TrainedNetwork(inputs, 1, training), TrainedNetwork(inputs, 1, training)},
      pass_(trained_[0].network()) {}

void Critics::restart(Rng& rng) {
  for (TrainedNetwork& critic : trained_) critic.draw(0.3F, rng);
}

void Critics::carry_over(const Scaling& before, const Scaling& after) {
  for (TrainedNetwork& critic : trained_) critic.carry_over(before, after);
}

void Critics::set_inputs(const Eigen::MatrixXf& seen, const Eigen::MatrixXf& codes) {
  pass_.inputs(seen.rows()) << seen, codes;
}

void Critics::estimate(const Eigen::MatrixXf& seen, const Eigen::MatrixXf& codes, float caution,
                       Eigen::ArrayXf& values) {
  set_inputs(seen, codes);
  trained_[0].average().forward(pass_);
  values = pass_.outputs().col(0);
  trained_[1].average().forward(pass_);
  const ConstFloatBatch outputs = pass_.outputs();
  const auto others = outputs.col(0).array();
  values = (values + others - caution * (values - others).abs()) / 2;
}

ConstFloatBatch Critics::slopes(const Eigen::MatrixXf& seen, const Eigen::MatrixXf& codes,
                                const Eigen::ArrayXf& weights) {
  const Network& critic = trained_[steps_ % 2].network();
  set_inputs(seen, codes);
  critic.forward(pass_);
  pass_.output_gradient() = weights.matrix();
  critic.backward(pass_, {.inputs = true});
  return pass_.input_gradient();
}

void Critics::learn(const Lessons& lessons) {
  const Index size = lessons.size;
  pass_.set_inputs(lessons.inputs.topRows(size));
  for (TrainedNetwork& critic : trained_) {
    critic.network().forward(pass_);
    pass_.output_gradient().col(0) =
        lessons.weights.head(size) * (pass_.outputs().col(0).array() - lessons.values.head(size));
    critic.backward(pass_, false);
    critic.step();
  }
  ++steps_;
}

void Critics::persist(Archive& archive) {
  archive("first", trained_[0]);
  archive("second", trained_[1]);
  archive("steps", steps_);
}

}  // namespace lapsrl::detail
