# One Qdrant node for `picsift --qdrant http://localhost:6333`, reachable from this computer only.
services:
  qdrant:
    image: qdrant/qdrant:v1.21.0
    restart: unless-stopped
    ports: ["127.0.0.1:6333:6333"]
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?set QDRANT_API_KEY}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["storage:/qdrant/storage"]
volumes:
  storage:
