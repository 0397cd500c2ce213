FROM python:3.11-slim

WORKDIR /opt/ragtrail
COPY . .
# PyPI's PyTorch for Linux brings gigabytes of CUDA libraries. Without a GPU, name an index that has the CPU build.
ARG PIP_EXTRA_INDEX_URL
RUN pip install --no-cache-dir --constraint constraints.txt '.[ocr,office,s3,cluster,google-drive,sharepoint]' \
    && useradd --create-home --uid 1000 ragtrail \
    && install -d -o ragtrail /knowledge /knowledge/.ragtrail /keys

USER ragtrail
WORKDIR /knowledge
RUN ragtrail models fetch
ENV RAGTRAIL_KEY_FILE=/keys/key
EXPOSE 8000
ENTRYPOINT ["ragtrail"]
CMD ["up", "--host", "0.0.0.0"]
