import io
import shutil
import subprocess

import pytest
from PIL import Image, ImageDraw, ImageFont


@pytest.fixture(scope="session")
def picture():
    def picture(text, size=(640, 120)):
        image, file = Image.new("RGB", size, "white"), io.BytesIO()
        ImageDraw.Draw(image).text((10, 30), text, "black", ImageFont.load_default(40))
        image.save(file, "PNG")
        return file

    return picture


@pytest.fixture(scope="session")
def read_as(pool, tmp_path_factory):
    """Read a file after LibreOffice has saved it in another format."""
    folder = tmp_path_factory.mktemp("converted")

    def read_as(suffix, name, data):
        (folder / name).write_bytes(data)
        if not name.endswith(f".{suffix}"):
            if not shutil.which("soffice"):
                pytest.skip("LibreOffice is not installed")
            command = ["soffice", f"-env:UserInstallation={folder.as_uri()}", "--headless", "--convert-to", suffix]
            subprocess.run([*command, name], cwd=folder, check=True, capture_output=True)
        converted = (folder / name).with_suffix(f".{suffix}")
        return pool.parse(converted.name, converted.read_bytes())

    return read_as
