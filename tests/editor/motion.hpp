// What frames of the editor do to an entity's transform, in 32-bit arithmetic.
#pragma once

#include <yaml-cpp/yaml.h>

namespace hazel_like {

// The inspector shows the angles in degrees, and stores them back.
void inspect(YAML::Node entity);
// The gizmo moves it along x. Each frame makes a matrix of the transform and takes that apart.
void drag(YAML::Node entity, float distance, int frames);
// A dynamic body falls and tumbles.
void simulate(YAML::Node entity, int frames);

} // namespace hazel_like
