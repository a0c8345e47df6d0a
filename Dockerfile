FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin souluo \
    && strip target/release/souluo \
    && packaging/licences.py --notices > THIRD-PARTY-NOTICES

FROM debian:bookworm-slim
RUN useradd --uid 10001 --home-dir /data --shell /usr/sbin/nologin souluo \
    && install -d -o souluo -g souluo -m 700 /data
COPY --from=build /source/target/release/souluo /usr/local/bin/
COPY --from=build /source/LICENSE-* /source/THIRD-PARTY-NOTICES /usr/share/doc/souluo/
# Inside a container, loopback reaches nobody. `docker run --publish` decides who gets in.
ENV SOULUO_DATA=/data SOULUO_LISTEN=0.0.0.0:7788
USER 10001
VOLUME /data
EXPOSE 7788
ENTRYPOINT ["souluo"]
CMD ["start"]
