# Copy this to .github/workflows/scenes.yml and keep the jobs that you want. docs/ci.md explains
# the secrets, and the image, which needs scenesync and git. The project is the one that
# scenesync.yaml names, at the top of the repository.
name: Scenes

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      branch:
        description: A branch of the project, to check before it is merged

env:
  CHECKPOINT: beta
  SCENE: game/Assets/Scenes/Main.hazel # for the generator
  SCENESYNC_URL: ${{ secrets.SCENESYNC_VIEWER_URL }}

jobs:
  check:
    runs-on: ubuntu-latest
    container: ${{ vars.SCENESYNC_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - name: Fail on faults, missing assets and open conflicts
        run: scenesync check --strict

  check-branch:
    if: inputs.branch
    runs-on: ubuntu-latest
    container: ${{ vars.SCENESYNC_IMAGE }}
    env:
      SCENE_BRANCH: ${{ inputs.branch }}
    steps:
      - uses: actions/checkout@v4
      - name: Fail on what merging the branch would break
        run: scenesync check --branch "$SCENE_BRANCH" --strict

  export:
    needs: check
    runs-on: ubuntu-latest
    container: ${{ vars.SCENESYNC_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - name: Export the checkpoint for the build
        run: scenesync export --at "$CHECKPOINT" -o build
      - uses: actions/upload-artifact@v4
        with:
          name: scenes
          path: build

  commit-to-git:
    runs-on: ubuntu-latest
    container: ${{ vars.SCENESYNC_IMAGE }}
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - name: Commit the server's scenes
        run: |
          git config --global --add safe.directory "$PWD"
          scenesync export -o . --prune
          git add --all
          if ! git diff --cached --quiet; then
            git -c user.name=scenesync -c user.email=scenesync@example.invalid \
              commit -m "Update the scenes"
            git push
          fi

  push-generated:
    runs-on: ubuntu-latest
    container: ${{ vars.SCENESYNC_IMAGE }}
    env:
      SCENESYNC_URL: ${{ secrets.SCENESYNC_EDITOR_URL }}
    steps:
      - uses: actions/checkout@v4
      - name: Send what the generator changed
        run: |
          scenesync export "$SCENE" -o before.hazel
          cp before.hazel after.hazel
          tools/generate after.hazel
          # diff exits with 1 when there are changes, and with more when it fails.
          scenesync diff before.hazel after.hazel > changes.yaml || [ $? -eq 1 ]
          scenesync submit "$SCENE" changes.yaml --atomic -m "Generated from $GITHUB_SHA"
