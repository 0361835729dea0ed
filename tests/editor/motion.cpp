#include "tests/editor/motion.hpp"

#include <array>
#include <cmath>

namespace hazel_like {
namespace {

using Vector = std::array<float, 3>;

Vector get(const YAML::Node &entity, const char *field) {
    return entity["TransformComponent"][field].as<Vector>();
}

void put(YAML::Node entity, const char *field, const Vector &value) {
    YAML::Node node(value);
    node.SetStyle(YAML::EmitterStyle::Flow);
    entity["TransformComponent"][field] = node;
}

void through_degrees(Vector &angles) {
    for (float &angle : angles) {
        const float degrees = angle * 57.29577951308232F;
        angle = degrees * 0.017453292519943295F;
    }
}

// Where a turn about x, then y, then z takes each axis, by way of a quaternion.
std::array<Vector, 3> axes_of(const Vector &angles) {
    Vector c{};
    Vector s{};
    for (size_t i = 0; i < 3; i++) {
        c[i] = std::cos(angles[i] / 2);
        s[i] = std::sin(angles[i] / 2);
    }
    const float w = c[0] * c[1] * c[2] + s[0] * s[1] * s[2];
    const float x = s[0] * c[1] * c[2] - c[0] * s[1] * s[2];
    const float y = c[0] * s[1] * c[2] + s[0] * c[1] * s[2];
    const float z = c[0] * c[1] * s[2] - s[0] * s[1] * c[2];
    return {{{1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
             {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
             {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)}}};
}

float angle_of(double y, double x) {
    return static_cast<float>(std::atan2(y, x));
}

void through_matrix(Vector &angles, Vector &scale) {
    auto axes = axes_of(angles);
    for (size_t i = 0; i < 3; i++) {
        float squares = 0;
        for (float &part : axes[i]) {
            part *= scale[i];
            squares += part * part;
        }
        scale[i] = std::sqrt(squares);
        for (float &part : axes[i]) {
            part /= scale[i];
        }
    }
    const Vector found = {angle_of(axes[1][2], axes[2][2]), std::asin(-axes[0][2]),
                          angle_of(axes[0][1], axes[0][0])};
    for (size_t i = 0; i < 3; i++) {
        angles[i] += found[i] - angles[i];
    }
}

} // namespace

void inspect(YAML::Node entity) {
    Vector angles = get(entity, "Rotation");
    through_degrees(angles);
    put(entity, "Rotation", angles);
}

void drag(YAML::Node entity, float distance, int frames) {
    Vector position = get(entity, "Translation");
    Vector angles = get(entity, "Rotation");
    Vector scale = get(entity, "Scale");
    for (int i = 0; i < frames; i++) {
        through_degrees(angles);
        through_matrix(angles, scale);
    }
    position[0] += distance;
    put(entity, "Translation", position);
    put(entity, "Rotation", angles);
    put(entity, "Scale", scale);
}

void simulate(YAML::Node entity, int frames) {
    const YAML::Node &held = entity;
    const YAML::Node body = held["Rigidbody2DComponent"];
    if (!body || body["BodyType"].Scalar() != "Dynamic") {
        return;
    }
    const float step = 1.0F / 61;
    Vector position = get(entity, "Translation");
    Vector angles = get(entity, "Rotation");
    float speed = 0;
    for (int i = 0; i < frames; i++) {
        speed += 9.8F * step;
        position[1] -= speed * step;
        angles[2] += body["FixedRotation"].as<bool>() ? 0 : step / 7;
    }
    put(entity, "Translation", position);
    put(entity, "Rotation", angles);
}

} // namespace hazel_like
