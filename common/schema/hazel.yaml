# The public Hazel engine. Its loader throws when a required field is missing.
Schema: hazel
List: Entities
Id: Entity
IdType: {Type: int, Min: 0, Max: 18446744073709551615}
Name: TagComponent.Tag
NewEntity: [TagComponent, TransformComponent]
Settings:
  Scene: {Type: string, Default: Untitled}
EditorOwns: {Scene: Untitled}
Components:
  TagComponent:
    Tag: {Type: string, Default: Entity}
  TransformComponent:
    Translation: vec3
    Rotation: vec3
    Scale: {Type: vec3, Default: [1, 1, 1]}
  CameraComponent:
    Camera:
      Fields:
        ProjectionType: {Type: int, Min: -2147483648, Max: 2147483647, Default: 1}
        PerspectiveFOV: {Type: float, Default: 0.785398185}
        PerspectiveNear: {Type: float, Default: 0.00999999978}
        PerspectiveFar: {Type: float, Default: 1000}
        OrthographicSize: {Type: float, Default: 10}
        OrthographicNear: {Type: float, Default: -1}
        OrthographicFar: {Type: float, Default: 1}
    Primary: {Type: bool, Default: true}
    FixedAspectRatio: bool
  ScriptComponent:
    ClassName: string
    ScriptFields:
      Required: false
      Key: Name
      ClassFrom: ClassName
      Items:
        Fields:
          Name: string
          Type:
            Type: enum
            Values: [Float, Double, Bool, Char, Byte, Short, Int, Long, UByte, UShort, UInt, ULong,
                     Vector2, Vector3, Vector4, Entity]
          Data: {TypedBy: Type}
  SpriteRendererComponent:
    Color: {Type: color4, Default: [1, 1, 1, 1]}
    TexturePath: string?
    TilingFactor: {Type: float, Required: false, Default: 1}
  CircleRendererComponent:
    Color: {Type: color4, Default: [1, 1, 1, 1]}
    Thickness: {Type: float, Default: 1}
    Fade: {Type: float, Default: 0.00499999989}
  Rigidbody2DComponent:
    BodyType: {Type: enum, Values: [Static, Dynamic, Kinematic]}
    FixedRotation: bool
  BoxCollider2DComponent:
    Offset: vec2
    Size: {Type: vec2, Default: [0.5, 0.5]}
    Density: {Type: float, Default: 1}
    Friction: {Type: float, Default: 0.5}
    Restitution: float
    RestitutionThreshold: {Type: float, Default: 0.5}
  CircleCollider2DComponent:
    Offset: vec2
    Radius: {Type: float, Default: 0.5}
    Density: {Type: float, Default: 1}
    Friction: {Type: float, Default: 0.5}
    Restitution: float
    RestitutionThreshold: {Type: float, Default: 0.5}
  TextComponent:
    TextString: string
    Color: {Type: color4, Default: [1, 1, 1, 1]}
    Kerning: float
    LineSpacing: float
ScriptTypes:
  Float: float
  Double: double
  Bool: bool
  Char: {Type: string, Min: 1, Max: 1, Default: a}
  Byte: {Type: int, Min: -128, Max: 127}
  Short: {Type: int, Min: -32768, Max: 32767}
  Int: {Type: int, Min: -2147483648, Max: 2147483647}
  Long: {Type: int, Min: -9223372036854775808, Max: 9223372036854775807}
  UByte: {Type: int, Min: 0, Max: 255}
  UShort: {Type: int, Min: 0, Max: 65535}
  UInt: {Type: int, Min: 0, Max: 4294967295}
  ULong: {Type: int, Min: 0, Max: 18446744073709551615}
  Vector2: vec2
  Vector3: vec3
  Vector4: vec4
  Entity: {Type: entity, Min: 0, Max: 18446744073709551615}
