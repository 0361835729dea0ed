# Include this in .gitlab-ci.yml and keep the jobs that you want. docs/ci.md explains the
# variables, and the image, which needs scenesync and git. The project is the one that
# scenesync.yaml names, at the top of the repository.
variables:
  CHECKPOINT: beta
  SCENE: game/Assets/Scenes/Main.hazel # for the generator
  SCENESYNC_URL: $SCENESYNC_SERVER&token=$SCENESYNC_VIEWER_TOKEN

default:
  image:
    name: $SCENESYNC_IMAGE
    entrypoint: [""]

check:
  script:
    - scenesync check --strict

check-branch:
  rules:
    - if: $SCENE_BRANCH
  script:
    - scenesync check --branch "$SCENE_BRANCH" --strict

export:
  needs: [check]
  script:
    - scenesync export --at "$CHECKPOINT" -o build
  artifacts:
    paths: [build]

commit-to-git:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - scenesync export -o . --prune
    - git add --all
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
    SCENESYNC_URL: $SCENESYNC_SERVER&token=$SCENESYNC_EDITOR_TOKEN
  script:
    - scenesync export "$SCENE" -o before.hazel
    - cp before.hazel after.hazel
    - tools/generate after.hazel
    # diff exits with 1 when there are changes, and with more when it fails.
    - scenesync diff before.hazel after.hazel > changes.yaml || [ $? -eq 1 ]
    - scenesync submit "$SCENE" changes.yaml --atomic -m "Generated from $CI_COMMIT_SHA"
