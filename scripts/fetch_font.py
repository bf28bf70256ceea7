"""Copy the reader's Tibetan font, with its licence, out of its npm package.

Only whoever updates the font needs npm. The copy is committed, so that the wheel carries it.
"""

import base64
import hashlib
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGE = "@fontsource/noto-serif-tibetan@5.3.0"
SHA512 = "0BEcd06ijxHuEBkZJcRqB0g0hPAY/wGrqEzvCaq84j1ZjgQRey+ZDqRBA/bMKfoz0jB+nnW9dXaHAmCsctkMrw=="
MEMBERS = {
    "package/files/noto-serif-tibetan-tibetan-400-normal.woff2": "noto-serif-tibetan.woff2",
    "package/LICENSE": "LICENSE.txt",
}
FOLDER = Path(__file__).parents[1] / "services" / "tendrel_gateway" / "reader" / "fonts"

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        name = subprocess.check_output(["npm", "pack", "--silent", PACKAGE], cwd=scratch, text=True)
        archive = Path(scratch, name.strip())
        if base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode() != SHA512:
            raise SystemExit(f"{PACKAGE} does not have the expected checksum. For a new version, set SHA512.")
        with tarfile.open(archive) as package:
            FOLDER.mkdir(parents=True, exist_ok=True)
            for member, copy in MEMBERS.items():
                (FOLDER / copy).write_bytes(package.extractfile(member).read())
