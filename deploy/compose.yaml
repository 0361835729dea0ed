# SCENESYNCD_PUBLIC_ADDRESS=levels.example.com:7420 docker compose -f deploy/compose.yaml up -d
# The admin's invite is in the log of the first start: docker compose -f deploy/compose.yaml logs
name: scenesync

services:
  server:
    image: scenesync
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      SCENESYNCD_PUBLIC_ADDRESS: ${SCENESYNCD_PUBLIC_ADDRESS:-}
      SCENESYNCD_BACKUP_EVERY: 6h
      SCENESYNCD_BACKUP_KEEP: "28"
    ports:
      - "7420:7420"
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  data:
