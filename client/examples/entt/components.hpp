// Components and one script, shaped like Hazel's. components.cpp says how each is saved.
#pragma once

#include <cstdint>
#include <string>

struct Vec3 {
    float x = 0, y = 0, z = 0;
};

struct Vec4 {
    float x = 1, y = 1, z = 1, w = 1;
};

struct TagComponent {
    std::string Tag = "Entity";
};

struct TransformComponent {
    Vec3 Translation;
    Vec3 Rotation;
    Vec3 Scale{1, 1, 1};
};

struct SpriteRendererComponent {
    Vec4 Color;
    float TilingFactor = 1;
};

struct Rigidbody2DComponent {
    enum class BodyType {
        Static,
        Dynamic,
        Kinematic
    };
    BodyType Type = BodyType::Static;
    bool FixedRotation = false;
    void *RuntimeBody = nullptr; // not described, so never saved
};

struct PlayerScript {
    float Speed = 5;
    std::uint64_t Target = 0;
};
