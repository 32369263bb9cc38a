"""Writes documents at two sizes into a folder, and prints the CPU seconds that markitdown takes for each larger one.

    pip install python-docx python-pptx openpyxl reportlab 'markitdown[docx,pptx,xlsx,pdf]'
"""

import json
import pathlib
import sys
import time
from email.message import EmailMessage

import docx
import openpyxl
import pptx
from markitdown import MarkItDown
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

HEADER = ["id", "name", "email", "phone", "amount"]


def prose(page: int) -> str:
    filler = "The order was shipped on time, and the invoice is due at the end of the month. " * 12
    return f"{filler}Write to desk{page}@larkmail.net about it."


def rows(page: int) -> list[list[str]]:
    numbers = range(page * 10, page * 10 + 10)
    return [[str(n), f"Mira Okafor{chr(97 + n % 26)}", f"u{n}@larkmail.net", f"090-4417-{n:04}", "12.50"] for n in numbers]


def write(stem: str, pages: int) -> None:
    word, deck, book = docx.Document(), pptx.Presentation(), openpyxl.Workbook()
    book.active.append(HEADER)
    story, page_html = [], ""
    for page in range(pages):
        table = [HEADER] + rows(page)
        word.add_paragraph(prose(page))
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.placeholders[1].text = prose(page)
        grid = slide.shapes.add_table(len(table), len(HEADER), 0, 0, 9000000, 3000000).table
        flat = [cell for row in table for cell in row]
        for in_word, in_slide, text in zip(word.add_table(len(table), len(HEADER))._cells, grid.iter_cells(), flat):
            in_word.text = in_slide.text = text
        for row in rows(page):
            book.active.append(row)
        story += [Paragraph(prose(page), getSampleStyleSheet()["Normal"]), Table(table), PageBreak()]
        cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in table)
        page_html += f"<p>{prose(page)}</p><table>{cells}</table>\n"
    word.save(stem + ".docx")
    deck.save(stem + ".pptx")
    book.save(stem + ".xlsx")
    SimpleDocTemplate(stem + ".pdf").build(story)
    pathlib.Path(stem + ".html").write_text(page_html)
    mail = EmailMessage()
    mail["From"] = "desk@larkmail.net"
    mail.set_content(page_html, subtype="html", cte="base64")
    pathlib.Path(stem + ".eml").write_bytes(bytes(mail))


folder = sys.argv[1]
write(folder + "/small", 20)
write(folder + "/large", 200)
converter = MarkItDown()
seconds = {}
for extension in [".docx", ".pptx", ".xlsx", ".pdf", ".html"]:
    converter.convert(folder + "/small" + extension)  # so that its imports are not counted
    start = time.process_time()
    converter.convert(folder + "/large" + extension)
    seconds[extension] = time.process_time() - start
print(json.dumps(seconds))
