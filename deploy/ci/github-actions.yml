# Copy this to .github/workflows/scenes.yml and keep the jobs that you want. docs/ci.md explains
# the secrets, and the image, which needs scenesync and git.
name: Scenes

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

env:
  SCENE: harbour
  CHECKPOINT: beta
  LEVELS: assets/scenes
  SCENESYNC_URL: ${{ secrets.SCENESYNC_VIEWER_URL }}

jobs:
  check:
    runs-on: ubuntu-latest
    container: ${{ vars.SCENESYNC_IMAGE }}
    steps:
      - name: Fail on faults and open conflicts
        run: scenesync check "$SCENE"

  export:
    needs: check
    runs-on: ubuntu-latest
    container: ${{ vars.SCENESYNC_IMAGE }}
    steps:
      - name: Export the checkpoint for the build
        run: |
          mkdir -p build
          scenesync export "$SCENE" --at "$CHECKPOINT" -o "build/$SCENE.hazel"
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
          mkdir -p "$LEVELS"
          scenes=$(scenesync scenes --names)
          printf '%s\n' "$scenes" | while IFS= read -r scene; do
            [ -n "$scene" ] || continue
            # A name may hold slashes, which must not lead out of the folder.
            file=$(printf '%s' "$scene" | sed 's|%|%25|g; s|/|%2F|g')
            scenesync export -o "$LEVELS/$file.hazel" -- "$scene"
          done
          git add "$LEVELS"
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
