# What Hazel's editor does to a scene by itself. These stand apart from hazel.yaml, whose text each
# scene keeps, so that they hold for a scene of any age.
AssetPaths: [SpriteRendererComponent.TexturePath]
ProjectFile: .hproj
AssetFolderKey: Project.AssetDirectory
UsualAssetFolder: Assets
Assumes:
  TagComponent: {Tag: Entity}
  TagComponent.Tag: Entity
  TransformComponent: {Translation: [0, 0, 0], Rotation: [0, 0, 0], Scale: [1, 1, 1]}
  ScriptComponent.ScriptFields: []
  SpriteRendererComponent.TilingFactor: 1
Respells: true
Position: TransformComponent.Translation
Angles: TransformComponent.Rotation
Scale: TransformComponent.Scale
Drift: 0.0002
ScriptFields: [ScriptComponent.ScriptFields]
ScriptSources: .cs
BodyType: Rigidbody2DComponent.BodyType
StaticBody: Static
DynamicBody: Dynamic
