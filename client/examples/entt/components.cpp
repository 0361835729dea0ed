// In an engine, each of these would stand in the file of its own component.
#include "components.hpp"

#include "adapter.hpp"

// A std::string has no fixed layout, so the tag uses callbacks.
static void write_tag(const void *object, scn_record *to) {
    const std::string &tag = static_cast<const TagComponent *>(object)->Tag;
    scn_record_put(to, "Tag", SCN_AS_TEXT, tag.data(), tag.size());
}

static void read_tag(void *object, scn_record *from) {
    if (const char *tag = scn_record_get_text(from, "Tag", SCN_AS_TEXT)) {
        static_cast<TagComponent *>(object)->Tag = tag;
    }
}

static scn_component tag = scenesync::component<TagComponent>("TagComponent", write_tag, read_tag);
SCN_REGISTER(tag);

static const scn_member transform_members[] = {
    SCN_MEMBER(TransformComponent, Translation, "Translation", SCN_AS_VECTOR),
    SCN_MEMBER(TransformComponent, Rotation, "Rotation", SCN_AS_VECTOR),
    SCN_MEMBER(TransformComponent, Scale, "Scale", SCN_AS_VECTOR),
    SCN_MEMBERS_END,
};
static scn_component transform =
    scenesync::component<TransformComponent>("TransformComponent", transform_members);
SCN_REGISTER(transform);

static const scn_member sprite_members[] = {
    SCN_MEMBER(SpriteRendererComponent, Color, "Color", SCN_AS_COLOR),
    SCN_OPTIONAL(SpriteRendererComponent, TilingFactor, "TilingFactor", SCN_AS_FLOAT),
    SCN_MEMBERS_END,
};
static scn_component sprite =
    scenesync::component<SpriteRendererComponent>("SpriteRendererComponent", sprite_members);
SCN_REGISTER(sprite);

static const char *const body_types[] = {"Static", "Dynamic", "Kinematic", nullptr};
static const scn_member body_members[] = {
    SCN_ENUM(Rigidbody2DComponent, Type, "BodyType", body_types),
    SCN_MEMBER(Rigidbody2DComponent, FixedRotation, "FixedRotation", SCN_AS_BOOL),
    SCN_MEMBERS_END,
};
static scn_component body =
    scenesync::component<Rigidbody2DComponent>("Rigidbody2DComponent", body_members);
SCN_REGISTER(body);

static const scn_member player_members[] = {
    SCN_MEMBER(PlayerScript, Speed, "Speed", SCN_AS_FLOAT),
    SCN_MEMBER(PlayerScript, Target, "Target", SCN_AS_ENTITY),
    SCN_MEMBERS_END,
};
static scn_component player = scenesync::script<PlayerScript>("Sandbox.Player", player_members);
SCN_REGISTER(player);
