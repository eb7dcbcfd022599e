import { onTestFinished } from "vitest";
import { SearchIndex } from "../../search/search-index.ts";
import { workspace } from "../support/workspace.ts";

export const BOOKS = [
  {
    id: "dist",
    title: "分布式系统",
    body: "分布式系统由多台计算机组成。",
    kind: "book",
    source: "lib",
    date: "2026-01-15",
    isbn: "978-7-111",
  },
  {
    id: "pkg",
    title: "APT 软件包管理",
    body: "用 apt-get 安装软件包。",
    kind: "manual",
    source: "debian",
    date: "2026-03-31",
  },
  {
    id: "kernel",
    title: "编译内核",
    body: "內核也是一個軟件包。",
    kind: "manual",
    source: "debian",
    date: "2025年12月1日",
  },
  { id: "soft", title: "自由软件", body: "猫也喜欢自由软件，包括编辑器。", author: "理查德" },
  {
    id: "cafe",
    title: "Running a Café",
    body: "The managers run searches in a class of their own.",
    kind: "book",
    source: "lib",
    date: "2026-04-01",
  },
  {
    id: "cpp",
    title: "C++ during COVID-19",
    body: "See https://example.org/a_(b)?x=1 and call printf() on a computer.",
  },
  { id: "c", title: "The C language", body: "Chapter 19 has <script>alert(1)</script> & pointers." },
];

export function open(folder) {
  const index = new SearchIndex(folder);
  onTestFinished(() => index.close());
  return index;
}

export async function indexOf(documents = BOOKS) {
  const index = open(workspace().dir);
  await index.add(documents);
  return index;
}

export const ranked = (index, query, options?) => index.search(query, options).hits.map(({ id }) => id);
export const found = (index, query, options?) => ranked(index, query, options).sort().join(" ");
