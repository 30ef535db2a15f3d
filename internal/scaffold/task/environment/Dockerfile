FROM python:3.12.8-slim-bookworm

# The agent can read all that is in the image, so keep answers out of this folder.
WORKDIR /app
COPY words.txt ./
