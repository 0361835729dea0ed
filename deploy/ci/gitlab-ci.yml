# Include this in .gitlab-ci.yml and keep the jobs that you want. docs/ci.md explains the
# variables, and the image, which needs scenesync and git.
variables:
  SCENE: harbour
  CHECKPOINT: beta
  LEVELS: assets/scenes
  SCENESYNC_URL: $SCENESYNC_VIEWER_URL

default:
  image:
    name: $SCENESYNC_IMAGE
    entrypoint: [""]

check:
  script:
    - scenesync check "$SCENE"

export:
  needs: [check]
  script:
    - mkdir -p build
    - scenesync export "$SCENE" --at "$CHECKPOINT" -o "build/$SCENE.hazel"
  artifacts:
    paths: [build]

commit-to-git:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - mkdir -p "$LEVELS"
    - scenes=$(scenesync scenes --names)
    - |
      printf '%s\n' "$scenes" | while IFS= read -r scene; do
        [ -n "$scene" ] || continue
        # A name may hold slashes, which must not lead out of the folder.
        file=$(printf '%s' "$scene" | sed 's|%|%25|g; s|/|%2F|g')
        scenesync export -o "$LEVELS/$file.hazel" -- "$scene"
      done
    - git add "$LEVELS"
    - |
      if ! git diff --cached --quiet; then
        git -c user.name=scenesync -c user.email=scenesync@example.invalid \
          commit -m "Update the scenes"
        git push "$PUSH_URL" "HEAD:refs/heads/$CI_COMMIT_BRANCH"
      fi

push-generated:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    SCENESYNC_URL: $SCENESYNC_EDITOR_URL
  script:
    - scenesync export "$SCENE" -o before.hazel
    - cp before.hazel after.hazel
    - tools/generate after.hazel
    # diff exits with 1 when there are changes, and with more when it fails.
    - scenesync diff before.hazel after.hazel > changes.yaml || [ $? -eq 1 ]
    - scenesync submit "$SCENE" changes.yaml --atomic -m "Generated from $CI_COMMIT_SHA"
