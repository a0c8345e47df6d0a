# A whole cluster on one machine, to try it out or to start from. See docs/cluster.md.
#   SECRET=$(openssl rand -hex 16) docker compose -f packaging/compose.yaml up --scale worker=3
name: souluo

x-keys: &keys
  AWS_ACCESS_KEY_ID: souluo
  AWS_SECRET_ACCESS_KEY: ${SECRET:?set SECRET to letters and digits, the same at every start}

x-souluo: &souluo
  build: ..
  image: souluo
  restart: unless-stopped
  environment:
    <<: *keys
    SOULUO_CATALOG: postgres://souluo:${SECRET}@catalog/souluo?sslmode=disable
    SOULUO_ARCHIVE: s3://souluo/archive
    SOULUO_INDEX: http://index:9200/souluo
    AWS_ENDPOINT_URL: http://archive:8333
    AWS_REGION: us-east-1
  # It waits for the other two by itself.
  depends_on:
    bucket:
      condition: service_completed_successfully

services:
  search:
    <<: *souluo
    command: [serve]
    ports: ["127.0.0.1:7788:7788"]

  worker:
    <<: *souluo
    command: [start, --listen, "127.0.0.1:7788"]

  catalog:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: souluo
      POSTGRES_PASSWORD: ${SECRET}
    volumes: ["catalog:/var/lib/postgresql"]

  archive:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -dir=/data, -s3, -master.telemetry=false, -master.volumeSizeLimitMB=1024, -volume.max=0]
    environment: *keys
    volumes: ["archive:/data"]

  bucket:
    image: curlimages/curl:8.11.1
    depends_on: [archive]
    # A bucket that exists already is no failure.
    command: >-
      --silent --retry 60 --retry-delay 2 --retry-all-errors --aws-sigv4 aws:amz:us-east-1:s3
      --user souluo:${SECRET} --request PUT http://archive:8333/souluo

  index:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
    volumes: ["index:/usr/share/opensearch/data"]

volumes:
  catalog:
  archive:
  index:
