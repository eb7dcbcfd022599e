<task id="forum" timezone="Europe/London">
  <param id="site" default="http://127.0.0.1:8080"/>
  <filter id="board" in="${param.site}/">
    <rows css="ul.topics li"/>
    <key id="url" css="a@href"/>
  </filter>
  <filter id="post" in="board.url" class="posts"/>
  <database url="sqlite:forum.db" table="posts" hashcode="post.thread, post.number"/>
</task>
