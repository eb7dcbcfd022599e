"""Scrapy's entry in the race: an in-memory queue, and JSON Lines out."""

import scrapy


class RaceSpider(scrapy.Spider):
    name = "race"
    custom_settings = {
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "DOWNLOAD_DELAY": 0,
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    }

    def __init__(self, first, **kwargs):
        super().__init__(**kwargs)
        self.start_urls = [first]

    def parse(self, response):
        yield from response.follow_all(css="a.next")
        yield from response.follow_all(css="a.item", callback=self.parse_page)

    def parse_page(self, response):
        # lxml's own text_content() is quicker than a further selector for each paragraph.
        def texts(selector):
            return [found.root.text_content() for found in response.css(selector)]

        yield {
            "url": response.url,
            "title": next(iter(texts("title")), None),
            "heading": next(iter(texts("h1, h2")), None),
            "text": "\n".join(texts("p")),
        }
