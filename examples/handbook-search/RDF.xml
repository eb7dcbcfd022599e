<task id="handbook">
  <param id="book" default="http://127.0.0.1:8080"/>
  <filter id="section" in="${param.book}/index.html">
    <page css="ul.docnav.top li.next a@href"/>
    <key id="title" css="head > title"/>
    <key id="body" css="ul.docnav.top + div"/>
  </filter>
  <filter id="searchable" class="index" in="section.body">
    <key id="title" value="${section.title}"/>
    <key id="kind" value="handbook"/>
  </filter>
  <database table="sections" hashcode="section._url"/>
</task>
