// Go's entry in the race: net/http and goquery, on which Colly is built. An in-memory queue, and JSON Lines out.
package main

import (
	"bufio"
	"encoding/json"
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/PuerkitoBio/goquery"
)

const connections = 32

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections, MaxConnsPerHost: connections}}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func read(address string) *goquery.Document {
	response, err := client.Get(address)
	check(err)
	defer response.Body.Close()
	page, err := goquery.NewDocumentFromReader(response.Body)
	check(err)
	return page
}

func links(page *goquery.Document, address, selector string) []string {
	base, err := url.Parse(address)
	check(err)
	return page.Find(selector).Map(func(_ int, link *goquery.Selection) string {
		target, err := base.Parse(link.AttrOr("href", ""))
		check(err)
		return target.String()
	})
}

func main() {
	file, err := os.Create(os.Args[2])
	check(err)
	out := bufio.NewWriter(file)
	queue := make(chan string, 1000)
	var writing sync.Mutex
	var readers sync.WaitGroup
	for i := 0; i < connections; i++ {
		readers.Add(1)
		go func() {
			defer readers.Done()
			for address := range queue {
				page := read(address)
				texts := page.Find("p").Map(func(_ int, paragraph *goquery.Selection) string { return paragraph.Text() })
				line, err := json.Marshal(map[string]string{
					"url":     address,
					"title":   page.Find("title").First().Text(),
					"heading": page.Find("h1, h2").First().Text(),
					"text":    strings.Join(texts, "\n"),
				})
				check(err)
				writing.Lock()
				_, err = out.Write(append(line, '\n'))
				writing.Unlock()
				check(err)
			}
		}()
	}
	for next := []string{os.Args[1]}; len(next) > 0; {
		list := read(next[0])
		for _, address := range links(list, next[0], "a.item") {
			queue <- address
		}
		next = links(list, next[0], "a.next")
	}
	close(queue)
	readers.Wait()
	check(out.Flush())
}
